// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {FixedPointMathLib as Solady} from "solady/src/utils/FixedPointMathLib.sol";
import {FixedPointMathLib as Solmate} from "solmate/src/utils/FixedPointMathLib.sol";

contract SolmateMath {
    function mulDivDown(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return Solmate.mulDivDown(x, y, d);
    }

    function mulDivUp(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return Solmate.mulDivUp(x, y, d);
    }
}

contract SoladyMath {
    function mulDivDown(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return Solady.mulDiv(x, y, d);
    }

    function mulDivUp(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return Solady.mulDivUp(x, y, d);
    }
}
