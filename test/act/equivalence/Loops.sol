// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Batch {
    event Given(address to);
    mapping(address => uint256) credit;

    function total(uint256[] calldata xs) external pure virtual returns (uint256 sum) {
        for (uint256 i = 0; i < xs.length; i++) sum += xs[i];
    }
    function give(address[] calldata all) external virtual {
        for (uint256 i = 0; i < all.length; i++) { credit[all[i]] += 1; emit Given(all[i]); }
    }
}

contract Tuned is Batch {
    function total(uint256[] calldata xs) external pure override returns (uint256 sum) {
        uint256 count = xs.length;
        for (uint256 i; i != count;) { sum = sum + xs[i]; unchecked { ++i; } }
    }
    function give(address[] calldata all) external override {
        for (uint256 i; i < all.length;) { address to = all[i]; ++credit[to]; emit Given(to); unchecked { ++i; } }
    }
}

contract Skipping is Batch {
    function total(uint256[] calldata xs) external pure override returns (uint256 sum) {
        for (uint256 i = 0; i < xs.length; i++) if (i != 1000) sum += xs[i];
    }
    function give(address[] calldata all) external override {
        for (uint256 i = 0; i < all.length; i++) { credit[all[i]] += 1; if (i != 2) emit Given(all[i]); }
    }
}

contract Table {
    mapping(uint256 => uint256) cells;
    function first(uint32 count) external view virtual returns (uint256[] memory found) {
        found = new uint256[](count);
        for (uint256 i = 0; i < count; i++) found[i] = cells[i];
    }
}

contract SameTable is Table {
    function first(uint32 count) external view override returns (uint256[] memory found) {
        found = new uint256[](count);
        for (uint256 i; i < found.length;) { found[i] = cells[i]; unchecked { ++i; } }
    }
}

contract GappedTable is Table {
    function first(uint32 count) external view override returns (uint256[] memory found) {
        found = new uint256[](count);
        for (uint256 i = 0; i < count; i++) found[i] = i == 2 ? 0 : cells[i];
    }
}

contract Twice {
    function spin(uint256 n) external pure { for (uint256 i; i < n; i++) {} }
    function last() internal pure virtual returns (uint256) { return 1; }
    function run(uint256 n, bool skips) external view returns (uint256) {
        if (skips) return 0;
        this.spin(n);
        this.spin(n);
        return last();
    }
}

contract TwiceOtherwise is Twice {
    function last() internal pure override returns (uint256) { return 2; }
}

// It can delegate, so its strings may be of any length.
contract Titled {
    string public title;
    string subtitle;
    function last() internal pure virtual returns (string memory) { return "b"; }
    function reset() external { title = "a"; subtitle = last(); }
    function run(address code) external returns (bool ok) { (ok,) = code.delegatecall(""); }
}

contract SameTitled is Titled {}

contract Retitled is Titled {
    function last() internal pure override returns (string memory) { return "c"; }
}
