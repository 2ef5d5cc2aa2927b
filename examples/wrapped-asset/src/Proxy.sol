// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Runs the code of the account that its ERC-1967 slot names.
contract Proxy {
    uint256 constant IMPLEMENTATION_SLOT = uint256(keccak256("eip1967.proxy.implementation")) - 1;

    event Upgraded(address indexed implementation);

    constructor(address implementation, address asset, address admin) {
        uint256 slot = IMPLEMENTATION_SLOT;
        assembly { sstore(slot, implementation) }
        emit Upgraded(implementation);
        (bool succeeded,) = implementation.delegatecall(abi.encodeWithSignature("initialize(address,address)", asset, admin));
        require(succeeded);
    }

    fallback() external payable {
        uint256 slot = IMPLEMENTATION_SLOT;
        assembly {
            calldatacopy(0, 0, calldatasize())
            let succeeded := delegatecall(gas(), sload(slot), 0, calldatasize(), 0, 0)
            returndatacopy(0, 0, returndatasize())
            if iszero(succeeded) { revert(0, returndatasize()) }
            return(0, returndatasize())
        }
    }
}
