// SPDX-License-Identifier: MIT
pragma solidity =0.5.16;

import "@uniswap/v2-core/contracts/UniswapV2Pair.sol";

// The code of both traded tokens.
contract Token is UniswapV2ERC20 {
    constructor(uint256 supply) public {
        _mint(msg.sender, supply);
    }
}

// The callee of a flash swap. It pays back whatever amounts it has stored, enough or not.
contract Borrower is IUniswapV2Callee {
    Token token0;
    Token token1;
    uint256 repayment0;
    uint256 repayment1;

    constructor(Token first, Token second, uint256 amount0, uint256 amount1) public {
        (token0, token1, repayment0, repayment1) = (first, second, amount0, amount1);
    }

    function uniswapV2Call(address, uint256, uint256, bytes calldata) external {
        token0.transfer(msg.sender, repayment0);
        token1.transfer(msg.sender, repayment1);
    }
}
