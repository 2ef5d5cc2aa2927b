// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

abstract contract Shelf {
    struct Book {
        string title;
        uint256[] pages;
    }

    uint256 public seal = 7;
    uint256[] marks;
    mapping(address => Book[]) books;

    function mark(uint256 i, uint256 value) external {
        marks[i] = value;
    }

    function turn(uint256 i, uint256 page, uint256 value) external {
        books[msg.sender][i].pages[page] = value;
    }
}

contract Tidy is Shelf {
    function add(uint256 value) external {
        marks.push(value);
    }

    function drop() external {
        marks.pop();
    }

    function replace(uint256[] calldata values) external {
        marks = values;
    }

    function shelve(string calldata title) external {
        books[msg.sender].push().title = title;
    }

    function copy(uint256 i) external {
        books[msg.sender][i].pages = marks;
    }
}

contract Underflowing is Shelf {
    function drop() external {
        assembly {
            sstore(marks.slot, sub(sload(marks.slot), 1))
        }
    }
}

contract Doubling is Shelf {
    function grow() external {
        assembly {
            sstore(marks.slot, add(mul(sload(marks.slot), 2), 1))
        }
    }
}

contract BornLong is Shelf {
    constructor(uint256 length) {
        assembly {
            sstore(marks.slot, length)
        }
    }
}

contract LongInside is Shelf {
    function stretch(uint256 length) external {
        uint256[] storage pages = books[msg.sender].push().pages;
        assembly {
            sstore(pages.slot, length)
        }
    }
}

// It adds to its list in a loop that a proof of one function need not follow.
contract Batched is Shelf {
    function addAll(uint256[] calldata values) external {
        for (uint256 i; i < values.length; i++) marks.push(values[i]);
    }
}
