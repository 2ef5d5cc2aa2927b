// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Coin} from "../src/Coin.sol";
import {Symbolic} from "./Symbolic.sol";

contract CoinTest is Symbolic {
    Coin coin = new Coin();
    address[3] holders = [address(0xA1), address(0xA2), address(0xA3)];

    function setUp() public {
        coin.grantRole(coin.MINTER(), address(this));
        coin.grantRole(coin.PAUSER(), holders[0]);
        for (uint256 i; i < 3; i++) {
            coin.mint(holders[i], svm.createUint(128, "balance"));
            uint256 allowance = svm.createUint(256, "allowance");
            vm.prank(holders[i]);
            coin.approve(holders[(i + 1) % 3], allowance);
        }
    }

    function check_onlyMinterRaisesSupply(address sender) public {
        uint256 before = coin.totalSupply();
        callAny(address(coin), "Coin", sender);
        assert(coin.totalSupply() <= before || sender == address(this));
    }

    function check_lossIsWithinAllowance(address sender, address holder) public {
        vm.assume(sender != holder);
        (uint256 before, uint256 allowance) = (coin.balanceOf(holder), coin.allowance(holder, sender));
        callAny(address(coin), "Coin", sender);
        uint256 left = coin.balanceOf(holder);
        assert(left >= before || before - left <= allowance);
    }

    function check_nothingMovesWhilePaused(address sender, address holder) public {
        vm.prank(holders[0]);
        coin.setPaused(true);
        uint256 before = coin.balanceOf(holder);
        callAny(address(coin), "Coin", sender);
        assert(coin.balanceOf(holder) == before);
    }
}
