// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Vm {
    function assume(bool) external pure;
    function warp(uint256) external;
    function deal(address, uint256) external;
    function prank(address) external;
    function startPrank(address) external;
    function stopPrank() external;
    function store(address, bytes32, bytes32) external;
    function mockCall(address, bytes calldata, bytes calldata) external;
    function label(address, string calldata) external;
    function getLabel(address) external view returns (string memory);
    function clearMockedCalls() external;
    function randomUint() external returns (uint256);
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

contract Bank {
    struct Account { uint96 balance; int32 score; uint40 since; bool isOpen; }

    mapping(address => Account) public accounts;

    function deposit() external payable { accounts[msg.sender].balance += uint96(msg.value); accounts[msg.sender].since = uint40(block.timestamp); }
    function withdraw(uint96 amount) external { accounts[msg.sender].balance -= amount; payable(msg.sender).transfer(amount); }
    function rate() external pure returns (uint256) { return 3; }

    function move(address to, uint96 amount) external {
        accounts[to].balance += amount;
        accounts[msg.sender].balance -= amount;
        accounts[to].isOpen = amount % 2 == 0;
    }

    function score(int32 change) external { accounts[tx.origin].score = (accounts[tx.origin].score + change) / -3 >> 1; }
}

contract Handler {
    Bank bank = new Bank();
    address[] actors = [address(0xa1), address(0xa2), address(0xa3)];
    uint256[] list;
    uint256 ghost;
    bytes32 digest;

    function name(uint8 who) external { vm.label(address(uint160(who % 4)), "named"); }
    function readName(uint8 who) external { ghost = bytes(vm.getLabel(address(uint160(who % 4)))).length; }

    function bound(uint256 x, uint256 least, uint256 most) private pure returns (uint256) {
        if (x >= least && x <= most) return x;
        uint256 size = most - least + 1;
        if (x < least) return most - (least - x) % size;
        return (x - most) % size == 0 ? most : least + (x - most) % size - 1;
    }

    function actor(uint256 seed) private view returns (address) { return actors[bound(seed, 0, 2)]; }

    function deposit(uint256 who, uint256 amount) external {
        amount = bound(amount, 10, 1e6);
        vm.deal(actor(who), amount);
        vm.prank(actor(who));
        bank.deposit{value: amount}();
    }

    function withdraw(uint256 who, uint16 amount) external { vm.prank(actor(who)); bank.withdraw(amount); }

    function move(uint256 from, uint256 to, uint16 amount) external {
        vm.startPrank(actor(from));
        try bank.move(actor(to), amount) { ghost += amount; } catch { ghost ^= 1; }
        vm.stopPrank();
    }

    function score(int32 change) external { vm.assume(change % 3 != 0); bank.score(change); }
    function wait(uint32 time) external { vm.warp(block.timestamp + time); require(time % 4 != 0); }
    function poke(uint8 slot, bytes32 word) external { vm.store(address(bank), bytes32(uint256(slot % 2)), word); }
    function push(uint256 x) external { if (list.length < 3) list.push(x); else { ghost = list[x % 3] % 1000; list.pop(); } }
    function hash(uint8[2] calldata pair) external { digest = keccak256(abi.encodePacked(pair[0], msg.sender, digest, pair[1])); }
    function earn(bool twice) external { ghost += bank.rate() * (twice ? 2 : 1); }
    function transiently(uint256 a, uint256 b) external { assembly { tstore(mod(a, 2), b) sstore(99, tload(mod(b, 2))) } }

    // These cannot be traced.
    function mock(uint8 x) external { if (x % 4 == 0) vm.mockCall(address(bank), abi.encodeCall(bank.rate, ()), abi.encode(x % 8)); else vm.clearMockedCalls(); }
    function gauge() external { uint256 before = gasleft(); ghost++; ghost += before - gasleft(); }
    function draw() external { digest = bytes32(vm.randomUint()); }
}

contract Mixed {
    Handler handler = new Handler();

    function invariant_nothing() public pure {}
}
