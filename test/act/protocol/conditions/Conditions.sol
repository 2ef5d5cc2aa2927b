// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Hook {
    function run() external;
}

contract Dial {
    uint256 public level;
    uint256 public mirror;

    function set(uint256 to) external {
        level = to;
        mirror = to;
    }

    function ping(Hook hook) external {
        hook.run();
    }

    function setAndPing(uint256 to, Hook hook) external {
        level = to;
        mirror = to;
        hook.run();
    }
}

contract Gauge {
    uint256 public level;

    function set(uint256 to) external {
        level = to;
    }
}

abstract contract Reader {
    Gauge immutable gauge;
    uint256 public seen;

    constructor(Gauge first) {
        gauge = first;
    }

    function look() external {
        seen = gauge.level();
    }
}

contract Driver is Reader {
    constructor(Gauge first) Reader(first) {}

    function push() external {
        gauge.set(100);
    }
}

contract GentleDriver is Reader {
    constructor(Gauge first) Reader(first) {}

    function push() external {
        gauge.set(3);
    }
}
