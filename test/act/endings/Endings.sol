// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Endings {
    uint256 pending;

    function rising(uint256 n) external pure { for (uint256 i = 0; i < n; i++) {} }
    function narrow(uint8 n) external pure { for (uint8 i = 0; i < n; i++) {} }
    function falling(int64 n) external pure { for (int64 i = n; i > -5; i--) {} }
    function digits(uint256 n) external pure { while (n != 0) n /= 10; }
    function shifted(uint256 n) external pure { while (n > 1) n >>= 1; }
    function euclid(uint256 a, uint256 b) external pure { while (b != 0) (a, b) = (b, a % b); }
    function drain() external { while (pending > 0) pending--; }

    function bisect(uint128 goal, uint128 n) external pure {
        (uint256 low, uint256 high) = (0, n);
        while (low < high) {
            uint256 middle = low + (high - low) / 2;
            if (middle < goal) low = middle + 1;
            else high = middle;
        }
    }

    function wrapping(uint256 n) external pure { for (uint256 i = 0; i < n; i = (i + 1) % 1000) {} }
    function overstepping(uint256 n) external pure { unchecked { while (n != 0) n -= 2; } }

    // Each branch moves a counter one way, but no counter serves both.
    function seesaw(uint256 n) external pure {
        while (n > 5) {
            if (n % 2 == 0 && n < 1000) n += 1;
            else n -= 1;
        }
    }

    function stuck(uint256 n) public pure { while (n == 7) {} }
    function shielded(uint256 n) external view returns (bool) {
        try this.stuck(n) { return true; } catch { return false; }
    }
}
