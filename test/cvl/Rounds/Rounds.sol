pragma solidity ^0.8.0;

contract Rounds {
    mapping(uint256 => uint256) marks;

    function mark(uint256 count) external {
        for (uint256 i; i < count; i++) marks[i] = 1;
    }

    function third(uint256[2] calldata, uint256 last) external pure returns (uint256) { return last; }
    function second(uint256, uint256 last) external pure returns (uint256) { return last; }
    function thirdToo(uint256, uint256, uint256 last) external pure returns (uint256) { return last; }

    fallback() external payable {}
}
