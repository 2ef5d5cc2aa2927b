// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

library Counting {
    function twice(uint256 n) internal pure returns (uint256 result) {
        while (n > 0) {
            result += 2;
            n--;
        }
    }
}

contract Loops {
    uint256 public total;
    uint64 public small;
    uint64 public neighbour;
    uint256[] public items;
    mapping(address => uint256) public credit;
    mapping(address => uint256) public debt;

    event Step(uint256 i);

    modifier above(uint256 least) {
        uint256 copy = least;
        require(total >= copy);
        _;
    }

    function sum(uint256[] calldata xs) external pure returns (uint256 result) {
        for (uint256 i = 0; i < xs.length; i++) result += xs[i];
    }

    function stored() external view returns (uint256 result) {
        uint256[] storage list = items;
        for (uint256 i = 0; i < list.length; i++) if (list[i] > result) result = list[i];
    }

    function grid(uint32 rows, uint32 columns) external pure returns (uint256 cells) {
        for (uint256 i = 0; i < rows; i++) {
            for (uint256 j = 0; j < columns; j++) cells++;
        }
    }

    function both(uint64 a, uint64 b) external pure returns (uint256) {
        return Counting.twice(a) + Counting.twice(b);
    }

    function count(uint64 n) external above(0) {
        uint64 i;
        do {
            small++;
            i++;
        } while (i < n);
    }

    function grant(address[] calldata to) external {
        for (uint256 i = 0; i < to.length; i++) credit[to[i]] = 1;
    }

    function late(uint256 n) external {
        for (uint256 i = 0; i < n; i++) if (i == 10_000) total = 0;
    }

    function lateEntry(address[] calldata to) external {
        for (uint256 i = 0; i < to.length; i++) if (i == 10_000) debt[to[i]] = 0;
    }

    function lateLog(uint256 n) external {
        for (uint256 i = 0; i < n; i++) if (i == 10_000) emit Step(i);
    }

    function lateMemory(uint256 n) external pure returns (uint256) {
        uint256[1] memory cell;
        for (uint256 i = 0; i < n; i++) if (i == 10_000) cell[0] = 1;
        return cell[0];
    }

    function lateStack(uint256 n) external pure returns (uint256 seen) {
        for (uint256 i = 0; i < n; i++) if (i == 10_000) seen = 1;
    }

    function latePayment(uint256 n) external {
        for (uint256 i = 0; i < n; i++) if (i == 10_000) payable(msg.sender).send(1);
    }

    function fill(uint32 n, uint32 at) external pure returns (uint256) {
        uint256[] memory squares = new uint256[](n);
        for (uint256 i = 0; i < n; i++) squares[i] = 3 * i;
        return squares[at];
    }

    function halve(uint256 n) external pure returns (uint256 left) {
        assembly {
            left := n
            for { let steps := 0 } gt(left, 1) { steps := add(steps, 1) } { left := shr(1, left) }
        }
    }

    function spin(uint256 n) external pure returns (uint256) {
        while (n == 7) {}
        return n;
    }

    function triangle(uint256 n, uint128 x) external pure returns (uint256 result) {
        for (uint256 i = 0; i < n; i++) result += x + i;
    }
}
