// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Pair {
    uint256 public a;
    uint256 public b;
    uint256 public c;

    function swap() external {
        (a, b) = (b, a);
    }

    function raise() external {
        c = 7;
    }
}

contract Tilted is Pair {
    constructor() {
        b = 1;
    }
}

contract BackDoor {
    uint256 public x;

    fallback() external {
        if (msg.data.length == 3) x = 1;
    }
}

contract Gift {
    uint256 public x;

    receive() external payable {
        x = msg.value;
    }
}

contract LongCalldata {
    uint256 public x;

    function poke(uint256) external {
        if (msg.data.length > 36) x = 1;
    }
}

contract Start {
    uint256 public immutable cap;
    uint256 public deadline = block.timestamp + 100;
    uint256 public count;

    constructor(uint256 limit) {
        cap = limit;
    }

    function tick() external {
        if (count < 1e30) count += 2;
    }
}

contract Impostor {
    uint256 public x;

    constructor() {
        bytes memory code = hex"6001600055";
        assembly { return(add(code, 32), 5) }
    }
}

contract Delegating {
    uint256 public x;

    function run(address code) external {
        (bool ok,) = code.delegatecall("");
        require(ok);
    }
}

contract Flagged {
    uint256 public x;

    function arm() external {
        assembly { tstore(0, 1) }
    }

    function fire() external {
        assembly { if tload(0) { sstore(0, 1) } }
    }
}

contract Origins {
    function direct() external view {
        require(tx.origin == msg.sender);
    }
}

contract Looping {
    uint256 public x;

    function total(uint256[] calldata items) public pure returns (uint256 sum) {
        for (uint256 i; i < items.length; i++) sum += items[i];
    }

    function note(uint256[] calldata items) external {
        x = total(items) % 10;
    }
}

contract LateWrite {
    uint256 public x;

    function scan(uint256 n) external {
        for (uint256 i; i < n; i++) if (i == 1e6) x = 1;
    }
}

contract Products {
    uint256 public x;

    function square(uint8 n) external {
        x = uint256(n) * n;
    }
}

contract Catcher {
    uint256 public x;

    function probe(Catcher other) external {
        try other.fail() {} catch { x = 1; }
    }

    function fail() external view {
        if (x == 0) revert();
    }
}

contract Twins {
    mapping(address => uint256) public m;

    function copy(address from, address to) external {
        m[to] = m[from];
    }

    function set(uint256 v) external {
        require(msg.sender == address(1234));
        m[msg.sender] = v;
    }
}

// The first callee may have no code. The second may be the contract itself, which refuses the call.
contract TwoCallees {
    uint256 public x;

    function probe(address first, address second) external {
        require(first.code.length == 0 && first > address(1000) && second.code.length == address(this).code.length);
        (bool ok,) = first.call{gas: 2000}(hex"12345678");
        (ok,) = second.call{gas: 2000}(hex"12345678");
        if (second == address(this)) x = 1;
    }
}

contract Rounds {
    uint256 public x;
    uint256 public y;

    function split(uint64 n, uint64 parts) external {
        x = n / parts;
        y = (n + 1) / parts;
    }
}

contract Namesakes {
    uint256 public x;
    address public owner;
    address public deployer = msg.sender;

    constructor(uint256 value, address sender) {
        (x, owner) = (value, sender);
    }
}

contract Setter {
    uint256 public x;

    function set(uint256 value) external {
        x = value;
    }
}

contract Spinner {
    function climb(uint256 n) external pure {
        for (uint256 i; i < n; i++) {}
    }

    function leap(uint256 n) external pure {
        unchecked { for (uint256 i; i != n; i += 2) {} }
    }
}

contract Guarded {
    function enter() external {
        assembly { if tload(0) { revert(0, 0) } }
    }
}

// What the optimizer makes of `balances[address(77)] = 5` and `balances[address(0)] = 5`.
contract Folded {
    mapping(address => uint256) public balances;

    function give() external {
        assembly {
            mstore(0, 77)
            mstore(32, 0)
            sstore(0x9aeb295f3776ed2ed0cfac59c56dc7082ddda9b6fb55b3bce5672dd474eab0b0, 5)
        }
    }

    address constant WINNER = address(4242);

    // The entry of WINNER.
    function reward() external {
        assembly { sstore(0xf3b9476bb77d3be9725af72df7be677e98f50d773ac0df92dcd927e11414c9d8, 5) }
    }

    function burn() external {
        assembly { sstore(0xad3228b676f7d3cd4284a5443f17f1962b36e491b30a40b2405849e597ba5fb5, 5) }
    }
}

contract Named {
    string public name;
    uint256[] public items;
    uint256 public total;
    mapping(address => uint256) public balances;

    constructor(string memory first) {
        name = first;
        total = balances[msg.sender] = 100;
    }

    function rename(string calldata next) external {
        name = next;
    }

    function list(uint256[] calldata next) external {
        items = next;
    }
}

contract Sweeper {
    uint256[1000] public cells;
    uint256 public x;

    function fill(uint16 n) external {
        assembly { for { let i := 0 } lt(i, n) { i := add(i, 1) } { sstore(i, 1) } }
    }
}

contract Mute {}

contract Parent {
    address public child = address(new Mute());
    uint256 public x;

    function obey() external {
        require(msg.sender == child);
        x = 1;
    }
}

contract Seeded {
    uint256 public seed;
    uint256 public count;

    constructor(uint256 first) {
        seed = first;
    }

    function step() external {
        if (seed != 0 || count == 7) count = 1;
        else count += 2;
    }
}

contract Multiples {
    uint256 public x;
    function fill(uint256 n, uint256 k) external {
        require(n < 1000);
        assembly {
            for { let i := 0 } lt(i, n) { i := add(i, 1) } { mstore(add(0x1000, mul(i, 32)), mul(i, k)) }
            if gt(n, 50) { sstore(0, iszero(eq(mload(0x1020), mload(0x1040)))) }
        }
    }
}
