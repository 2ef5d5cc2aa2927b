// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

library Steps {
    function advance(uint256[2] storage marks, uint256 by) external { marks[0] += by; }
}

library SameSteps {
    function advance(uint256[2] storage marks, uint256 by) external { marks[0] = by + marks[0]; }
}

library OtherSteps {
    function advance(uint256[2] storage marks, uint256 by) external { marks[1] += by; }
}

contract Walker {
    uint256[2] marks;
    function walk(uint256 by) external { Steps.advance(marks, by); }
}

contract InlineWalker {
    uint256 spare;
    uint256[2] marks;
    function walk(uint256 by) external { marks[0] += by; }
}

contract OtherWalker {
    uint256[2] marks;
    function walk(uint256 by) external { OtherSteps.advance(marks, by); }
}

contract Stays {
    function leave() external {}
}

contract Leaves {
    function leave() external { selfdestruct(payable(address(this))); }
}
