// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

interface Vm {
    function assume(bool condition) external;
    function prank(address sender) external;
    function warp(uint256 time) external;
}

interface Svm {
    function enableSymbolicStorage(address account) external;
    function createUint(uint256 bits, string calldata name) external returns (uint256);
    function createCalldata(string calldata contractName) external returns (bytes memory);
}

abstract contract Symbolic {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    Svm constant svm = Svm(address(uint160(uint256(keccak256("svm cheat code")))));

    function inAnyState(address account) internal {
        svm.enableSymbolicStorage(account);
        vm.warp(svm.createUint(39, "time"));
    }

    function callAny(address account, string memory contractName, address sender) internal {
        bytes memory data = svm.createCalldata(contractName);
        vm.prank(sender);
        (bool succeeded,) = account.call(data);
        vm.assume(succeeded);
    }
}
