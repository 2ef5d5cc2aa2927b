// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

interface Vm {
    function assume(bool) external pure;
    function warp(uint256) external;
    function deal(address, uint256) external;
    function prank(address) external;
    function load(address, bytes32) external view returns (bytes32);
    function assertEq(uint256, uint256) external pure;
    function randomUint(uint256, uint256) external returns (uint256);
    function parseTomlUint(string calldata, string calldata) external pure returns (uint256);
}

/// The getters by which forge learns what to call.
abstract contract Base {
    struct Selectors { address target; bytes4[] selectors; }
    struct Interfaces { address target; string[] artifacts; }

    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    address[] contracts;
    address[] notContracts;
    address[] senders;
    address[] notSenders;
    string[] notArtifacts;
    Selectors[] selectors;
    Selectors[] notSelectors;
    Interfaces[] interfaces;

    function only(address target, bytes4 selector) internal pure returns (Selectors memory listed) {
        listed = Selectors(target, new bytes4[](1));
        listed.selectors[0] = selector;
    }
}
