// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Sale {
    enum Stage { Open, Closed, Paid }
    Stage stage;
    uint256 fee;
    uint256 proposed;
    uint256 raised;
    uint256 paid;

    function propose(uint256 next) external virtual {
        require(next <= 100);
        proposed = next;
    }

    function accept() external {
        fee = proposed;
    }

    function buy(uint256 amount) external {
        require(stage == Stage.Open);
        raised += amount;
    }

    function close() external {
        require(stage == Stage.Open);
        stage = Stage.Closed;
    }

    function pay() external {
        require(stage == Stage.Closed);
        stage = Stage.Paid;
        paid += raised;
    }
}

contract LooseSale is Sale {
    function propose(uint256 next) external override {
        require(next <= 101);
        proposed = next;
    }
}

contract Book {
    mapping(bytes32 => bool) done;
    address keeper;

    function run(bytes32 id) external {
        require(!done[id]);
        done[id] = true;
        (bool ok,) = keeper.call("");
        require(ok);
    }
}

contract ErasableBook is Book {
    function erase(bytes32 id) external {
        require(msg.sender == keeper);
        done[id] = false;
    }
}

// Each call adds at most one, but that is not transitive.
contract Counter {
    uint256 count;

    function tick() external {
        uint256 before = count;
        (bool ok,) = msg.sender.call("");
        require(ok);
        if (count == before) count++;
    }

    function bump() external {
        count++;
    }
}

contract Ratio {
    uint256 part;
    uint256 whole;

    function ratio() external view returns (uint256) {
        return part / whole;
    }

    function ping(address target) external {
        (bool ok,) = target.call("");
        require(ok);
    }
}

// A change takes more calls back than a search tries.
contract Shop {
    bool isOpen;
    uint256 cost;
    uint256 votes;

    function price() external view returns (uint256) {
        require(isOpen);
        return cost;
    }

    function vote() external {
        votes++;
    }

    function reprice(uint256 to) external {
        require(!isOpen && votes >= 5);
        cost = to;
    }

    function poll() external {
        votes = 0;
        (bool ok,) = msg.sender.call("");
        require(ok);
    }
}
