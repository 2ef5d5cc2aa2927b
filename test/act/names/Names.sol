pragma solidity ^0.8.28;

uint256 constant LIMIT = 7;

contract Left {
    uint256 private cap;
    uint256 private lock;
    uint256 private rate;
    uint256 private fee;
    uint256 private unused;
    uint256 private twice = 1;
    uint256 private shared;
    uint256 private LIMIT;
    mapping(uint256 => uint256) private held;
    uint256 private constant SCALE = 1;
    uint256 private constant ONE = 1;

    function holdLeft(uint256 key) external { held[key] = 1; }
}

contract Right {
    uint256 private twice = 2;
    uint256 internal shared = 9;
    uint256 private constant SCALE = 2;
    uint256 private constant ONE = 1;
}

contract Both is Left, Right {
    uint256 public immutable cap = 1000;
    uint256 private immutable unused = 1000;
    uint256 transient lock;
    uint256 constant rate = 1000;
    mapping(uint256 => uint256) held;

    function fee() external pure returns (uint256) { return 1000; }
    function enter() external { lock = 1; }
}

contract Clashing {
    uint256 constant BASE_FEE = 30;
    uint256 constant maxUInt8 = 300;
    uint256 constant maxUInt16 = 65535;
    uint256 TIME;
    uint256 pow8 = 1;
    mapping(address => uint256) public balance;

    function max(uint256 a, uint256) external pure returns (uint256) { return a; }
    function base() external view returns (uint256) { return block.basefee; }
    function note(uint256 time) external { TIME = time; }
}
