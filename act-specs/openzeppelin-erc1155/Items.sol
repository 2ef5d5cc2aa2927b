// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC1155} from "@openzeppelin/contracts/token/ERC1155/ERC1155.sol";
import {ERC1155Supply} from "@openzeppelin/contracts/token/ERC1155/extensions/ERC1155Supply.sol";

// Anyone may mint and burn, so that the specs reach the library's internal functions.
contract Items is ERC1155Supply {
    constructor() ERC1155("") {}

    function mintBatch(address to, uint256[] memory ids, uint256[] memory values, bytes memory data) external {
        _mintBatch(to, ids, values, data);
    }

    function burnBatch(address from, uint256[] memory ids, uint256[] memory values) external {
        _burnBatch(from, ids, values);
    }
}
