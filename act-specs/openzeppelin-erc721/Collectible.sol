// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {IERC721Receiver} from "@openzeppelin/contracts/token/ERC721/IERC721Receiver.sol";

// Anyone may mint and burn, so that the specs reach the library's internal functions.
contract Collectible is ERC721 {
    constructor() ERC721("Collectible", "COL") {}

    function mint(address to, uint256 id) external {
        _mint(to, id);
    }

    function burn(uint256 id) external {
        _burn(id);
    }
}

// A receiver of safe transfers that accepts or refuses as its storage says.
contract Collector is IERC721Receiver {
    bool accepting;

    constructor(bool accepts) {
        accepting = accepts;
    }

    function onERC721Received(address, address, uint256, bytes calldata) external view returns (bytes4) {
        return accepting ? this.onERC721Received.selector : bytes4(0);
    }
}
