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

contract Driver {
    Gauge immutable gauge;
    uint256 public seen;

    constructor(Gauge first) {
        gauge = first;
    }

    function push() external {
        gauge.set(100);
    }

    function look() external {
        seen = gauge.level();
    }
}

contract GentleDriver {
    Gauge immutable gauge;
    uint256 public seen;

    constructor(Gauge first) {
        gauge = first;
    }

    function push() external {
        gauge.set(3);
    }

    function look() external {
        seen = gauge.level();
    }
}
