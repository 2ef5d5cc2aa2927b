// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

contract Kept {
    uint x;
    function set(uint v) external { x = v; }
    function get() external view returns (uint) { return x; }
}

contract Fleeting {
    uint transient x;
    function set(uint v) external { x = v; }
    function get() external view returns (uint) { return x; }
}

contract Countdown {
    uint end;
    function set(uint v) external { unchecked { end = v + block.timestamp; } }
    function get() external view returns (uint) { unchecked { return end - block.timestamp; } }
}

contract StoredLock {
    bool locked;
    function guarded(address to) external returns (bool ok) {
        require(!locked);
        locked = true;
        (ok, ) = to.call("");
        locked = false;
    }
    function open(address to) external returns (bool ok) { (ok, ) = to.call(""); }
}

contract TransientLock {
    bool transient locked;
    function guarded(address to) external returns (bool ok) {
        require(!locked);
        locked = true;
        (ok, ) = to.call("");
        locked = false;
    }
    function open(address to) external returns (bool ok) { (ok, ) = to.call(""); }
}

contract Uncounted {
    uint public total;
    function deposit() external payable {}
}

contract Funds {
    function total() external view returns (uint) { return address(this).balance; }
    function deposit() external payable {}
}
