// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

interface Vm {
    struct Log { bytes32[] topics; bytes data; address emitter; }
    function assume(bool) external pure;
    function assumeNoRevert() external pure;
    function warp(uint256) external;
    function roll(uint256) external;
    function chainId(uint256) external;
    function deal(address, uint256) external;
    function etch(address, bytes calldata) external;
    function load(address, bytes32) external view returns (bytes32);
    function store(address, bytes32, bytes32) external;
    function getNonce(address) external view returns (uint64);
    function setNonce(address, uint64) external;
    function prank(address) external;
    function prank(address, address) external;
    function startPrank(address) external;
    function stopPrank() external;
    function expectRevert() external;
    function expectRevert(bytes4) external;
    function expectRevert(bytes calldata) external;
    function expectRevert(address) external;
    function expectPartialRevert(bytes4) external;
    function expectEmit() external;
    function expectEmit(bool, bool, bool, bool, address) external;
    function expectCall(address, bytes calldata) external;
    function expectCall(address, bytes calldata, uint64) external;
    function mockCall(address, bytes calldata, bytes calldata) external;
    function mockCall(address, uint256, bytes calldata, bytes calldata) external;
    function mockCalls(address, bytes calldata, bytes[] calldata) external;
    function mockCallRevert(address, bytes calldata, bytes calldata) external;
    function mockFunction(address, address, bytes calldata) external;
    function clearMockedCalls() external;
    function record() external;
    function accesses(address) external returns (bytes32[] memory, bytes32[] memory);
    function recordLogs() external;
    function getRecordedLogs() external returns (Log[] memory);
    function snapshotState() external returns (uint256);
    function revertToState(uint256) external returns (bool);
    function addr(uint256) external pure returns (address);
    function sign(uint256, bytes32) external pure returns (uint8, bytes32, bytes32);
    function label(address, string calldata) external;
    function getLabel(address) external view returns (string memory);
    function toString(uint256) external pure returns (string memory);
    function toString(address) external pure returns (string memory);
    function getDeployedCode(string calldata) external view returns (bytes memory);
    function computeCreateAddress(address, uint256) external pure returns (address);
    function envOr(string calldata, uint256) external view returns (uint256);
    function assertTrue(bool) external pure;
    function assertEq(uint256, uint256) external pure;
    function assertEq(string calldata, string calldata) external pure;
    function assertEq(uint256[] calldata, uint256[] calldata) external pure;
    function assertLt(int256, int256, string calldata) external pure;
    function assertApproxEqAbs(uint256, uint256, uint256) external pure;
    function assertApproxEqRel(uint256, uint256, uint256) external pure;
    function ffi(string[] calldata) external returns (bytes memory);
    function readFile(string calldata) external view returns (string memory);
    function parseTomlUint(string calldata, string calldata) external pure returns (uint256);
    function setArbitraryStorage(address) external;
    function randomUint(uint256, uint256) external returns (uint256);

    function symbolicStorage(address) external;
    function freshUInt(uint8) external returns (uint256);
    function allowCalls(address, bytes calldata) external;
    function allowChangesToStorage(address, uint256) external;
}

interface Svm {
    function createUint(uint256, string calldata) external pure returns (uint256);
    function createAddress(string calldata) external pure returns (address);
    function createBytes(uint256, string calldata) external pure returns (bytes memory);
    function createCalldata(string calldata) external pure returns (bytes memory);
    function enableSymbolicStorage(address) external;
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
Svm constant svm = Svm(0xF3993A62377BCd56AE39D773740A5390411E8BC9);

contract Box {
    error TooLarge(uint256 value);
    error Closed();
    event Put(address indexed who, uint256 value);
    event Noise();

    uint256 public value;
    address public creator = msg.sender;
    mapping(address => uint256) public credit;

    function put(uint256 x) external payable {
        if (x > 100) revert TooLarge(x);
        value = x;
        emit Noise();
        emit Put(msg.sender, x);
    }
    function callers() external view returns (address, address) { return (msg.sender, tx.origin); }
    function forward(Box other, uint256 x) external { other.put(x); }
    function senderSeenBy(Box other) external view returns (address sender) { (sender,) = other.callers(); }
    function closed() external pure { revert Closed(); }
    function refuse() external pure { revert("no"); }
    function insist(bool condition) external pure { assert(condition); }
}
