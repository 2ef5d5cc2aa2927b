// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

contract Till {
    uint128 public count;
    bool public isOpen;
    uint256 public total;
    uint256 transient last;

    event Added(uint256 amount);

    error Closed();

    function add(uint128 amount) external {
        if (!isOpen) revert Closed();
        count += amount;
        last = amount;
        emit Added(amount);
    }

    function set(uint256 amount) external {
        total = amount;
    }

    function deposit() external payable {}

    function latest() external view returns (uint256) {
        return last;
    }

    function half(uint256 a) external pure returns (uint256) {
        return a / 2;
    }

    function relay(Till other) external view returns (uint256) {
        return other.total();
    }
}

contract Shop {
    uint128 count;
    bool isOpen;
    uint256 total;

    function add(Till till, uint128 amount) external {
        till.add(amount);
    }

    function addAndPeek(Till till) external returns (uint256) {
        uint256 before = till.latest();
        till.add(1);
        return till.latest() == before ? 1 : 0;
    }

    function half(Till till, uint256 a) external pure returns (uint256) {
        return till.half(a);
    }

    function pay(Till till, uint256 amount) external {
        till.deposit{value: amount}();
    }

    function setWithValue(Till till) external payable returns (bool ok) {
        (ok, ) = address(till).call{value: msg.value}(abi.encodeCall(Till.set, (7)));
    }

    function setStatically(Till till) external view returns (bool ok) {
        (ok, ) = address(till).staticcall(abi.encodeCall(Till.set, (7)));
    }

    function setCheaply(Till till) external returns (bool ok) {
        (ok, ) = address(till).call{gas: 100}(abi.encodeCall(Till.set, (7)));
    }

    function setHere(Till till) external returns (bool ok) {
        (ok, ) = address(till).delegatecall(abi.encodeCall(Till.set, (7)));
    }

    function setShort(Till till) external returns (bool ok) {
        (ok, ) = address(till).call(abi.encodePacked(Till.set.selector, uint8(7)));
    }

    function addDirty(Till till) external returns (bool ok) {
        (ok, ) = address(till).call(abi.encodeWithSelector(Till.add.selector, 1 << 128));
    }

    function setImpostor(Impostor other) external {
        other.set(7);
    }

    function relay(Till till, Till other) external view returns (uint256) {
        return till.relay(other);
    }
}

contract Impostor {
    uint256 unused;
    uint256 total;

    function set(uint256) external {}
}
