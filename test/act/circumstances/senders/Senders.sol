// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Gate {
    address public keeper;
    uint256 public opened;

    function open() external {
        require(msg.sender == keeper);
        opened += 1;
    }

    function knock() external {}
}

contract Opener {
    function act(Gate gate) external {
        gate.open();
    }
}

contract Knocker {
    function act(Gate gate) external {
        gate.knock();
    }
}

contract Forwarder {
    function act(address target, bytes4 selector) external {
        (bool succeeded,) = target.call(abi.encode(selector));
        require(succeeded);
    }
}

contract Loopback {
    uint256 public count;

    function bump() external {
        require(msg.sender == address(this));
        count += 1;
    }

    function start() external {
        this.bump();
    }
}

contract Stall {
    address public market = msg.sender;
    uint256 public rent;

    constructor(uint256 first) {
        rent = first;
    }
}

contract FairMarket {
    function let_(uint256 rent) external {
        require(rent <= 50);
        new Stall(rent);
    }
}

contract GreedyMarket {
    function let_(uint256 rent) external {
        require(rent <= 51);
        new Stall(rent);
    }
}

contract FoundingMarket {
    constructor() {
        new Stall(51);
    }
}

// While `lend` waits for its callee the level is 0, which is all that a Gauge asks for at its deployment.
contract Tank {
    uint256 public level;

    constructor(uint256 first) {
        level = first;
    }

    function lend() external {
        uint256 lent = level;
        level = 0;
        (bool succeeded,) = msg.sender.call("");
        require(succeeded);
        level = lent;
    }
}

contract Gauge {
    Tank public immutable tank;

    constructor(Tank watched) {
        require(watched.level() == 0);
        tank = watched;
    }
}

contract Dial {
    uint256 public setting;

    constructor(uint256 first) {
        setting = first;
    }

    function turn(uint256 to) external {
        setting = to;
    }
}

contract CarefulOwner {
    Dial public immutable dial = new Dial(9);
}

contract CarelessOwner {
    Dial public immutable dial = new Dial(9);

    constructor() {
        dial.turn(10);
    }
}

contract Turner {
    Dial public immutable dial;
    uint256 public alarms;

    constructor(Dial given) {
        dial = given;
    }

    function overturn() external {
        dial.turn(10);
    }

    function check() external {
        if (dial.setting() > 9) alarms = 1;
    }
}

contract Chick {
    uint256 age;
}

contract Hen {
    function lay(address nest) external returns (uint256) {
        new Chick();
        return nest.code.length;
    }
}
