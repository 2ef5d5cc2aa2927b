// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Airdrop {
    mapping(address => uint256) held;
    uint256 total;
    uint256 fee;

    function setFee(uint256 next) external { require(next <= 100); fee = next; }

    function drop(address[] calldata people, uint256 amount) external {
        for (uint256 i; i < people.length; i++) held[people[i]] += amount;
        total += people.length * amount;
    }

    function pay(address[] calldata people, uint256[] calldata amounts) external {
        for (uint256 i; i < people.length; i++) {
            held[msg.sender] -= amounts[i];
            held[people[i]] += amounts[i];
        }
    }
}

// The third receiver is paid twice.
contract LateAirdrop {
    mapping(address => uint256) held;
    uint256 total;

    function drop(address[] calldata people, uint256 amount) external {
        for (uint256 i; i < people.length; i++) held[people[i]] += i == 2 ? 2 * amount : amount;
        total += people.length * amount;
    }
}

// A receiver who is listed twice is paid once.
contract ForgetfulAirdrop {
    mapping(address => uint256) held;

    function drop(address[] calldata people, uint256 amount) external {
        for (uint256 i; i < people.length; i++) held[people[i]] = amount;
    }
}

contract Roll {
    struct Tally { uint64 count; uint64 opened; }

    address[] members;
    Tally tally;

    constructor() { tally.opened = 7; }

    function enrol(address[] calldata people) external {
        for (uint256 i; i < people.length; i++) {
            require(people[i] != address(0));
            members.push(people[i]);
            tally.count++;
        }
    }
}

contract LaxRoll {
    address[] members;

    function enrol(address[] calldata people) external {
        for (uint256 i; i < people.length; i++) {
            require(i == 1 || people[i] != address(0));
            members.push(people[i]);
        }
    }
}

// Each round calls code that may call back.
contract Payer {
    uint256 owed;
    uint256 cover;

    function promise_(uint256 amount) external { owed += amount; cover += amount; }

    function payAll(address[] calldata people) external {
        for (uint256 i; i < people.length; i++) {
            owed -= 1;
            cover -= 1;
            (bool ok,) = people[i].call("");
            require(ok);
        }
    }
}

contract Lists {
    function total(uint256[] calldata xs) external pure returns (uint256 sum) {
        for (uint256 i; i < xs.length; i++) sum += xs[i];
    }

    function has(uint256[] calldata xs, uint256 x) external pure returns (bool) {
        for (uint256 i; i < xs.length; i++) if (xs[i] == x) return true;
        return false;
    }

    function area(uint64 rows, uint64 columns) external pure returns (uint256 cells) {
        for (uint256 i; i < rows; i++) for (uint256 j; j < columns; j++) cells++;
    }

    function evens(uint256 n) external pure returns (uint256 count) {
        unchecked { for (uint256 i; i != n; i += 2) count++; }
    }
}

// The product differs from round to round, though the first try at a proof hides it.
contract Scatter {
    mapping(uint256 => uint256) marks;

    function mark(uint256 n, uint256 step) external {
        require(n > 2 && step > 0 && step < 2 ** 64);
        for (uint256 i; i < n; i++) marks[i * step] = 1;
    }
}

contract Peak {
    uint256 best;

    constructor(uint256[] memory xs) { best = largest(xs); }

    function largest(uint256[] memory xs) public pure returns (uint256 most) {
        for (uint256 i; i < xs.length; i++) if (xs[i] > most) most = xs[i];
    }
}

contract Halver {
    uint256 public left;

    constructor(uint256 start) {
        uint256 power = 1;
        while (start > 1) { start /= 2; power *= 2; }
        left = power;
    }
}

contract Marker2 {
    mapping(uint256 => uint256) marks;

    function pick(uint256 round) internal pure returns (uint256) { return round; }

    function mark(uint256 count) external {
        require(gasleft() > 0 && gasleft() > 0 && gasleft() > 0);
        for (uint256 i; i < count; i++) if (i > 9000) marks[pick(i)] = 1;
    }
}

contract Genesis {
    mapping(address => uint256) held;
    uint256 public total;

    constructor(address[] memory people, uint256[] memory amounts) {
        for (uint256 i; i < people.length; i++) mint(people[i], amounts[i]);
    }

    function mint(address to, uint256 amount) internal {
        total += amount;
        unchecked { held[to] += amount; }
    }
}
