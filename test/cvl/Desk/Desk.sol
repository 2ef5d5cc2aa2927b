// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

type Price is uint256;

interface Source {
    function stock() external view returns (uint256);
    function digits() external view returns (uint256);
    function quote() external view returns (uint256, uint256);
    function rate() external view returns (uint256);
    function ping() external;
}

contract Feed {
    function digits() external pure returns (uint8) {
        return 18;
    }

    function quote() external pure returns (uint256) {
        return 1;
    }

    function rate() external pure returns (uint256) {
        return 3;
    }
}

contract Desk {
    address feed;
    bool isClosed;
    bool hasPinged;
    uint256 noted;
    uint256 transient draft;

    constructor(Source source, bool pings) {
        if (pings) source.ping();
        hasPinged = pings;
    }

    function stockOf(Source source) external view returns (uint256) {
        return source.stock();
    }

    function digitsOf(Source source) external view returns (uint256) {
        return source.digits();
    }

    function rateOf(Source source) external view returns (uint256) {
        return source.rate();
    }

    function ask(Source source, bool wanted) external view {
        if (wanted) source.quote();
    }

    function switchTo(Source source) external {
        feed = address(source);
        source.ping();
    }

    function close() external {
        isClosed = true;
    }

    function share() external view returns (uint256) {
        require(!isClosed);
        return 5;
    }

    function note(uint256 value) external {
        noted = value;
        draft = value;
    }

    function both(uint256 value) external pure returns (uint256, uint256) {
        return (rounded(value), rounded(Price.wrap(value)));
    }

    function rounded(uint256 value) internal pure returns (uint256) {
        return value;
    }

    function rounded(Price value) internal pure returns (uint256) {
        return Price.unwrap(value);
    }
}
