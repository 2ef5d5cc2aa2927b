// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

// Anyone may mint and burn, so that the specs reach the library's internal functions.
contract OpenZeppelinToken is ERC20 {
    constructor() ERC20("Token", "TKN") {}

    function mint(address to, uint256 value) external {
        _mint(to, value);
    }

    function burn(address from, uint256 value) external {
        _burn(from, value);
    }
}
