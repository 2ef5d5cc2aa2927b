// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Asset} from "./Asset.sol";

/// One token for each unit of the asset that it holds. A guardian may pause it for a while, and an officer may block accounts.
contract WrappedAsset {
    enum Role { Admin, Guardian, Officer }

    uint256 public constant MAX_PAUSE = 7 days;

    Asset public asset;
    uint256 public pausedUntil;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    mapping(Role => mapping(address => bool)) public hasRole;
    mapping(address => bool) public isBlocked;

    event Transfer(address indexed from, address indexed to, uint256 amount);
    event Approval(address indexed owner, address indexed spender, uint256 amount);

    modifier only(Role role) {
        require(hasRole[role][msg.sender], "not allowed");
        _;
    }

    function initialize(Asset asset_, address admin) external {
        require(address(asset) == address(0) && address(asset_) != address(0), "initialized");
        asset = asset_;
        hasRole[Role.Admin][admin] = true;
    }

    function setRole(Role role, address account, bool isHeld) external only(Role.Admin) {
        hasRole[role][account] = isHeld;
    }

    function setBlocked(address account, bool blocked) external only(Role.Officer) {
        isBlocked[account] = blocked;
    }

    /// A pause ends by itself, and cannot be extended while it lasts.
    function pause(uint256 duration) external only(Role.Guardian) {
        require(!isPaused() && duration <= MAX_PAUSE, "cannot pause");
        pausedUntil = block.timestamp + duration;
    }

    function isPaused() public view returns (bool) {
        return block.timestamp < pausedUntil;
    }

    function wrap(uint256 amount) external {
        admit(msg.sender, msg.sender);
        asset.transferFrom(msg.sender, address(this), amount);
        totalSupply += amount;
        balanceOf[msg.sender] += amount;
        emit Transfer(address(0), msg.sender, amount);
    }

    function unwrap(uint256 amount) external {
        admit(msg.sender, msg.sender);
        balanceOf[msg.sender] -= amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
        asset.transfer(msg.sender, amount);
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        return move(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        allowance[from][msg.sender] -= amount;
        return move(from, to, amount);
    }

    function move(address from, address to, uint256 amount) private returns (bool) {
        admit(from, to);
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
        return true;
    }

    function admit(address from, address to) private view {
        require(!isPaused(), "paused");
        require(!isBlocked[from] && !isBlocked[to], "blocked");
    }
}
