// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Hook { function ping(uint256) external returns (uint256); }

contract Payer {
    event Paid(address indexed to, uint256 amount);
    uint256 calls;
    uint256 last;

    function notify(Hook hook, uint256 x) external virtual { calls += 1; uint256 answer = hook.ping(x); last = answer & calls; }
    function pay(uint256 amount) external virtual { emit Paid(tx.origin, amount); payable(tx.origin).transfer(amount); }
    function refuse(Hook hook, uint256 x) external virtual { revert(hook.ping(x) == 0 ? "no" : "never"); }
}

contract Swapped {
    event Paid(address indexed to, uint256 amount);
    uint256 last;
    uint256 calls;

    function notify(Hook hook, uint256 x) external { ++calls; uint256 answer = hook.ping(x); last = calls & answer; }
    function pay(uint256 amount) external { emit Paid(tx.origin, amount); payable(tx.origin).transfer(amount); }
    function refuse(Hook hook, uint256 x) external { if (hook.ping(x) != 0) revert("never"); revert("no"); }
}

contract Stale is Payer {
    function notify(Hook hook, uint256 x) external override { uint256 kept = calls += 1; last = hook.ping(x) & kept; }
}

contract Late is Payer {
    function notify(Hook hook, uint256 x) external override { uint256 answer = hook.ping(x); calls += 1; last = answer & calls; }
}

contract Misheard is Payer {
    function notify(Hook hook, uint256 x) external override { calls += 1; uint256 answer = hook.ping(x == 99 ? 0 : x); last = answer & calls; }
    function pay(uint256 amount) external override { emit Paid(msg.sender, amount); payable(tx.origin).transfer(amount); }
    function refuse(Hook hook, uint256 x) external override { revert(hook.ping(x ^ 1) == 0 ? "no" : "never"); }
}

contract Generous is Payer {
    function pay(uint256 amount) external override { emit Paid(tx.origin, amount); payable(tx.origin).transfer(amount | 1); }
}

contract Share {
    function part(uint256 a, uint256 b, uint256 c) external pure virtual returns (uint256) { unchecked { return a * b / c; } }
}

contract Commuted is Share {
    function part(uint256 a, uint256 b, uint256 c) external pure override returns (uint256) { unchecked { return b * a / c; } }
}

contract Inverted is Share {
    function part(uint256 a, uint256 b, uint256 c) external pure override returns (uint256) { unchecked { return a / c * b; } }
}

contract Picky {
    uint256 pending;
    function hand(Hook hook) external virtual { pending = 0; check(hook); }
    function check(Hook hook) internal {
        require(address(hook).code.length > 0);
        uint256 answer = hook.ping(1);
        require(answer != 1, "one");
        require(answer != 2, "two");
        require(answer != 3, "three");
    }
}

contract Forgetful is Picky {
    function hand(Hook hook) external override { check(hook); }
}
