// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// A token with no fees, hooks or rebasing.
contract Token {
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    constructor(uint256 supply) {
        balanceOf[msg.sender] = supply;
    }

    function approve(address spender, uint256 amount) external {
        allowance[msg.sender][spender] = amount;
    }

    function transfer(address to, uint256 amount) external {
        move(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external {
        allowance[from][msg.sender] -= amount;
        move(from, to, amount);
    }

    function move(address from, address to, uint256 amount) private {
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
    }
}

/// Holds tokens in time-locked funds. While a fund is open its manager can start flows of so many tokens a second between
/// its accounts. Flows stop when the lock expires or the fund is frozen, and after expiry each holder takes what is theirs.
contract StreamVault {
    struct Fund {
        uint40 expiry;
        uint40 maximum;
        uint40 frozenAt;
        address manager;
    }

    /// `free` pays for the outflow and `earned` collects the inflow, both as of the time `updated`.
    struct Account {
        uint128 free;
        uint256 earned;
        uint96 inflow;
        uint96 outflow;
        uint40 updated;
    }

    Token immutable token;
    mapping(uint256 => Fund) funds;
    mapping(uint256 => mapping(address => Account)) accounts;

    constructor(Token asset) {
        token = asset;
    }

    modifier whileOpen(uint256 id) {
        require(msg.sender == funds[id].manager && block.timestamp < funds[id].expiry && funds[id].frozenAt == 0);
        _;
    }

    function lock(uint256 id, uint40 expiry, uint40 maximum) external {
        require(funds[id].maximum == 0 && block.timestamp < expiry && expiry <= maximum);
        funds[id] = Fund(expiry, maximum, 0, msg.sender);
    }

    function extend(uint256 id, uint40 expiry) external whileOpen(id) {
        require(funds[id].expiry <= expiry && expiry <= funds[id].maximum);
        funds[id].expiry = expiry;
    }

    function freeze(uint256 id) external whileOpen(id) {
        funds[id].frozenAt = uint40(block.timestamp);
    }

    function deposit(uint256 id, address holder, uint128 amount) external whileOpen(id) {
        accounts[id][holder].free += amount;
        token.transferFrom(msg.sender, address(this), amount);
    }

    function flow(uint256 id, address from, address to, uint96 rate) external whileOpen(id) {
        require(from != to);
        Account storage payer = accounts[id][from];
        Account storage payee = accounts[id][to];
        settle(payer, uint40(block.timestamp));
        settle(payee, uint40(block.timestamp));
        payer.outflow += rate;
        payee.inflow += rate;
        // The lock may yet be extended, so the payer must be able to keep this up until the maximum.
        require(uint256(payer.outflow) * (funds[id].maximum - block.timestamp) <= payer.free);
    }

    function withdraw(uint256 id) external {
        Fund storage fund = funds[id];
        require(fund.maximum != 0 && block.timestamp >= fund.expiry);
        Account storage account = accounts[id][msg.sender];
        settle(account, fund.frozenAt == 0 ? fund.expiry : fund.frozenAt);
        uint256 amount = uint256(account.free) + account.earned;
        delete accounts[id][msg.sender];
        token.transfer(msg.sender, amount);
    }

    function settle(Account storage account, uint40 until) private {
        uint128 elapsed = until - account.updated;
        account.free -= account.outflow * elapsed;
        account.earned += uint256(account.inflow) * elapsed;
        account.updated = until;
    }
}
