pragma solidity ^0.8.0;

contract Rounds {
    mapping(uint256 => uint256) marks;

    function mark(uint256 count) external {
        for (uint256 i; i < count; i++) marks[i] = 1;
    }
}
