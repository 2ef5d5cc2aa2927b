// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Math as OpenZeppelin} from "@openzeppelin/contracts/utils/math/Math.sol";
import {FixedPointMathLib as Solady} from "solady/src/utils/FixedPointMathLib.sol";
import {LibBit} from "solady/src/utils/LibBit.sol";
import {FixedPointMathLib as Solmate} from "solmate/src/utils/FixedPointMathLib.sol";

contract SolmateMath {
    function mulDivDown(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return Solmate.mulDivDown(x, y, d);
    }

    function mulDivUp(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return Solmate.mulDivUp(x, y, d);
    }

    function sqrt(uint256 x) external pure returns (uint256) {
        return Solmate.sqrt(x);
    }
}

contract SoladyMath {
    function mulDivDown(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return Solady.mulDiv(x, y, d);
    }

    function mulDivUp(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return Solady.mulDivUp(x, y, d);
    }

    function fullMulDiv(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return Solady.fullMulDiv(x, y, d);
    }

    function fullMulDivUp(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return Solady.fullMulDivUp(x, y, d);
    }

    function sqrt(uint256 x) external pure returns (uint256) {
        return Solady.sqrt(x);
    }

    function cbrt(uint256 x) external pure returns (uint256) {
        return Solady.cbrt(x);
    }

    function log2(uint256 x) external pure returns (uint256) {
        return Solady.log2(x);
    }

    function popCount(uint256 x) external pure returns (uint256) {
        return LibBit.popCount(x);
    }

    function ffs(uint256 x) external pure returns (uint256) {
        return LibBit.ffs(x);
    }
}

contract OpenZeppelinMath {
    function mulDivDown(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return OpenZeppelin.mulDiv(x, y, d, OpenZeppelin.Rounding.Floor);
    }

    function mulDivUp(uint256 x, uint256 y, uint256 d) external pure returns (uint256) {
        return OpenZeppelin.mulDiv(x, y, d, OpenZeppelin.Rounding.Ceil);
    }

    function mul512(uint256 x, uint256 y) external pure returns (uint256, uint256) {
        return OpenZeppelin.mul512(x, y);
    }

    function sqrt(uint256 x) external pure returns (uint256) {
        return OpenZeppelin.sqrt(x);
    }

    function log2(uint256 x) external pure returns (uint256) {
        return OpenZeppelin.log2(x);
    }

    function log10(uint256 x) external pure returns (uint256) {
        return OpenZeppelin.log10(x);
    }

    function average(uint256 x, uint256 y) external pure returns (uint256) {
        return OpenZeppelin.average(x, y);
    }
}
