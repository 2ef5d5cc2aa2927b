// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

interface Oracle {
    function price() external view returns (uint256);
}

contract Market {
    struct Lot {
        address seller;
        uint48 until;
        int32 score;
        bool open;
    }

    bytes32 public constant KEEPER = keccak256("KEEPER");
    address public immutable owner;
    Oracle oracle;
    mapping(uint256 => Lot) public lots;
    mapping(bytes32 => mapping(address => bool)) roles;
    mapping(string => uint256) prices;
    uint256[] history;
    uint8[4] grades;
    uint256 count;
    uint256 assets;
    uint256 shares;
    string public title;

    event Listed(uint256 indexed id, address seller);
    event Closed(uint256 id);
    event Bought(address indexed buyer, uint256 minted);

    constructor(Oracle oracle_) {
        owner = msg.sender;
        oracle = oracle_;
    }

    function list(uint48 until) external returns (uint256 id) {
        require(until > block.timestamp);
        id = ++count;
        lots[id] = Lot(msg.sender, until, 0, true);
        emit Listed(id, msg.sender);
    }

    function rate(uint256 id, int32 by) external {
        require(lots[id].open && (msg.sender == owner || roles[KEEPER][msg.sender]));
        lots[id].score += by;
    }

    function close(uint256 id) external {
        if (!lots[id].open) return;
        lots[id].open = false;
        emit Closed(id);
    }

    function buy(uint256 amount) external returns (uint256 minted) {
        minted = shares == 0 ? amount : amount * shares / assets;
        shares += minted;
        assets += amount;
        emit Bought(msg.sender, minted);
    }

    function record(uint256 and) external {
        history.push(and);
    }

    function record() external {
        history.pop();
    }

    function quote(string calldata name, uint256 price) external {
        prices[name] = price;
    }

    function setGrade(uint256 i, uint8 grade) external {
        grades[i] = grade;
    }

    function scaled(int256 x, int256 y, bool negated) external pure returns (int256) {
        int256 product = x * y;
        return negated ? ~product : product;
    }

    function drop(uint256[] calldata ids) external {
        require(ids.length <= 2);
        for (uint256 i; i < ids.length; i++) lots[ids[i]].open = false;
    }

    function sweep() external {
        payable(owner).transfer(address(this).balance);
    }

    function isLive(uint256 id) external view returns (bool) {
        return lots[id].open && block.timestamp < lots[id].until;
    }

    function total() external view returns (uint256 sum) {
        for (uint256 i; i < history.length; i++) sum += history[i];
    }

    function worth() external view returns (uint256) {
        return oracle.price() * assets;
    }

    function never() external pure {
        revert("no");
    }
}
