// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {ERC721Enumerable} from "@openzeppelin/contracts/token/ERC721/extensions/ERC721Enumerable.sol";

contract Tickets is ERC721Enumerable {
    constructor(address[3] memory buyers) ERC721("Tickets", "TIX") {
        for (uint256 id; id < 5; id++) _mint(buyers[id % 3], id);
    }

    function redeem(uint256 id) external {
        _update(address(0), id, msg.sender);
    }
}
