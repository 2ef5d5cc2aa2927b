// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {ERC20} from "solmate/src/tokens/ERC20.sol";

// Anyone may mint and burn, so that the specs reach the library's internal functions.
contract SolmateToken is ERC20 {
    constructor() ERC20("Token", "TKN", 18) {}

    function mint(address to, uint256 value) external {
        _mint(to, value);
    }

    function burn(address from, uint256 value) external {
        _burn(from, value);
    }
}
