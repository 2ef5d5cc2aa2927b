// SPDX-License-Identifier: MIT
pragma solidity =0.5.16;

// The pair asks its factory who receives the protocol's fee.
import "@uniswap/v2-core/contracts/UniswapV2Factory.sol";
