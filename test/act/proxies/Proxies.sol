// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC1967Proxy} from "@openzeppelin/contracts/proxy/ERC1967/ERC1967Proxy.sol";
import {Proxy} from "@openzeppelin/contracts/proxy/Proxy.sol";

uint256 constant SLOT = 0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc;

contract Forwarder is Proxy {
    constructor(address logic) { assembly { sstore(SLOT, logic) } }
    function _implementation() internal view override returns (address logic) { assembly { logic := sload(SLOT) } }
}

contract OtherSlot is Proxy {
    constructor(address logic) { assembly { sstore(7, logic) } }
    function _implementation() internal view override returns (address logic) { assembly { logic := sload(7) } }
}

contract Counter {
    uint256 public count;

    function bump() external { require(count < 2); count++; }
}

contract UpgradeableCounter is Counter {
    function upgrade(address logic) external { assembly { sstore(SLOT, logic) } }
}

contract NotifyingCounter is Counter {
    function notify(address listener) external { (bool succeeded,) = listener.call(""); require(succeeded); }
}

contract Reader {
    function bumpThrough(Counter counter) external { counter.bump(); }
}
