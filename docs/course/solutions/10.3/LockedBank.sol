pragma solidity ^0.8.0;

contract LockedBank {
    mapping(address => uint256) deposits;
    bool locked;

    function deposit() external payable {
        require(!locked);
        deposits[msg.sender] += msg.value;
    }

    function move(address to) external {
        require(!locked);
        uint256 amount = deposits[msg.sender];
        deposits[msg.sender] = 0;
        deposits[to] += amount;
    }

    function withdraw() external {
        require(!locked);
        locked = true;
        (bool ok, ) = msg.sender.call{value: deposits[msg.sender]}("");
        require(ok);
        deposits[msg.sender] = 0;
        locked = false;
    }
}
