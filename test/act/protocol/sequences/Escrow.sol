// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Escrow {
    mapping(address => bool) member;
    mapping(address => bool) frozen;
    mapping(address => uint256) held;
    mapping(address => uint256) asked;
    mapping(address => uint256) notes;
    uint256 cash;
    uint256 limit;
    uint256 round;
    bool paused;

    modifier active() { require(member[msg.sender] && !frozen[msg.sender] && !paused); _; }

    function join() external { member[msg.sender] = true; }
    function leave() external active { member[msg.sender] = false; }
    function freeze() external active { frozen[msg.sender] = true; }
    function thaw() external { frozen[msg.sender] = false; }
    function pause() external active { paused = true; }
    function resume() external { paused = false; }
    function raise(uint256 to) external active { limit = to; }
    function deposit(uint256 n) external active { require(n <= limit); held[msg.sender] += n; cash += n; }
    function give(address to, uint256 n) external active { held[msg.sender] -= n; held[to] += n; }
    function ask(uint256 n) external active { require(n > 0 && n <= held[msg.sender]); asked[msg.sender] = n; }
    function cancel() external active { asked[msg.sender] = 0; }
    function advance() external active { require(round < 2); round++; }
    function reset() external active { round = 0; }
    // The fault: what is paid out stays booked.
    function collect() external active { require(round == 2); cash -= asked[msg.sender]; }

    function note0(uint256 n) external { notes[msg.sender] += n + 0; }
    function note1(uint256 n) external { notes[msg.sender] += n + 1; }
    function note2(uint256 n) external { notes[msg.sender] += n + 2; }
    function note3(uint256 n) external { notes[msg.sender] += n + 3; }
    function note4(uint256 n) external { notes[msg.sender] += n + 4; }
    function note5(uint256 n) external { notes[msg.sender] += n + 5; }
}
