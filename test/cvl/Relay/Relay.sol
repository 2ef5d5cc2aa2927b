// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

interface Source {
    function price() external view returns (uint256);
    function rate() external view returns (uint256);
    function noise() external view returns (uint256);
    function bump() external;
    function poke() external;
    function wreck() external;
    function take(uint256 amount) external returns (bool);
}

contract Counter {
    uint256 public count;

    function bump() external {
        count += 1;
    }
}

contract Relay {
    Counter counter;
    uint256 public level;
    bool public isBusy;

    function spread(Source source) external view returns (uint256, uint256) {
        return (source.price() ^ source.price(), source.noise() ^ source.noise());
    }

    function rateOf(Source source) external view returns (uint256) {
        return source.rate();
    }

    function bumpOwn() external {
        counter.bump();
    }

    function bumpAny(Source source) external {
        source.bump();
    }

    function poke(Source source) external {
        isBusy = true;
        source.poke();
        isBusy = false;
    }

    function wreck(Source source) external {
        source.wreck();
    }

    function pull(Source source, uint256 amount) external {
        require(source.take(amount));
    }

    function gap(uint256 high, uint256 low) external pure returns (uint256) {
        return distance(high, low);
    }

    function open(bool wanted) external {
        if (wanted) refuse();
        level = wanted ? 1 : 0;
    }

    function refuse() internal pure {
        revert();
    }

    function distance(uint256 high, uint256 low) internal pure returns (uint256) {
        return (high * low) % 7;
    }
}
