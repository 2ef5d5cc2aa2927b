// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base as First} from "./First.sol";
import {Base as Second} from "./Second.sol";

contract Both is First, Second {
    uint256 public immutable size = 1;

    constructor(uint256 a, uint256 b) First(a) Second(b) {}

    function agree() external view returns (bool) {
        return first() == second();
    }
}
