// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

interface Payee { function paid() external; }

contract Till {
    uint256 public total;
    mapping(address => uint256) public owed;

    function payEarly(Payee payee) external { total = 0; payee.paid(); owed[msg.sender] = 0; }
    function payLate(Payee payee) external { total = 0; owed[msg.sender] = 0; payee.paid(); }
    function lend(address code) external { (bool ok, ) = code.delegatecall(""); require(ok); }
}
