// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Shop {
    /// @custom:storage-location erc7201:shop.books
    struct Books {
        uint128 total;
        uint128 limit;
        mapping(address => uint256) held;
    }

    /// @custom:storage-location erc7201:shop.rules
    struct Rules {
        uint256 limit;
    }

    function books() private pure returns (Books storage kept) {
        assembly {
            kept.slot := 0x5560b6f2425e0a4d27a4171dbd66dfd1cbbd02ceeff452baf83b0ccac6b8f500
        }
    }

    function rules() private pure returns (Rules storage kept) {
        assembly {
            kept.slot := 0x4965264c25ca8631ee56788de7494a44b1eea1b2f47bb7edcc9e8d38a0f34800
        }
    }

    function add(uint128 amount) external {
        books().total += amount;
        books().held[msg.sender] += amount;
    }

    function restrict(uint256 limit) external {
        rules().limit = limit;
    }
}

contract Gate {
    enum Phase { None, Waiting, Open }
    uint256 opensAt;

    function phase() public view returns (Phase) {
        if (opensAt == 0) return Phase.None;
        return opensAt > block.timestamp ? Phase.Waiting : Phase.Open;
    }

    function isOpen() public view returns (bool) {
        return phase() == Phase.Open;
    }

    function enter() external view {
        require(isOpen());
    }
}

contract Scale {
    struct Load { uint256 net; uint256 tare; }
    uint256 shown;

    function gross(Load memory load, uint256[] calldata extras) internal pure returns (uint256) {
        return load.net + load.tare + extras.length;
    }

    function weigh(uint256 net, uint256 tare, uint256[] calldata extras) external {
        shown = gross(Load(net, tare), extras);
    }
}
