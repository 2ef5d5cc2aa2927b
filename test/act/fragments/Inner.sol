// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

library Wide {
    function mean(uint256 a, uint256 b) internal pure returns (uint256) {
        return (a & b) + (a ^ b) / 2;
    }
}

abstract contract Base {
    function fee(uint256 amount) internal pure virtual returns (uint256) {
        return amount / 10;
    }

    function gap(uint256 a, uint256 b) internal pure returns (uint256) {
        return a - b;
    }
}

contract Inner is Base {
    mapping(address => uint256) credit;

    event Paid(address indexed to, uint256 amount);

    function fee(uint256 amount) internal pure override returns (uint256) {
        return amount / 100 + 0 * super.fee(amount);
    }

    function gap(int256 a, int256 b) internal pure returns (int256) {
        return a - b;
    }

    function wrap(uint8 a) internal pure returns (uint8 next, bool isLast) {
        assembly {
            next := add(a, 1)
        }
        isLast = a == 255;
    }

    function pay(address to, uint256 amount) internal {
        credit[to] += amount;
        emit Paid(to, amount);
    }

    function tip(address to) internal {
        pay(to, 1);
        pay(to, 2);
    }

    function scribble(uint256 word) internal pure {
        assembly {
            mstore(0x80, word)
        }
    }

    function quit(uint256 a) internal pure returns (uint256) {
        if (a == 9) {
            assembly {
                return(0, 0)
            }
        }
        return a;
    }

    function unused(uint256 a) internal pure returns (uint256) {
        return a;
    }

    function net(address to, uint256 amount) external {
        pay(to, gap(amount, fee(amount)));
    }

    function thank(address to) external {
        tip(to);
    }

    function next(uint8 a) external pure returns (uint8 result) {
        (result, ) = wrap(a);
    }

    function others(uint256 a, int256 b) external pure returns (int256) {
        scribble(Wide.mean(quit(a), a));
        return gap(b, 1);
    }
}
