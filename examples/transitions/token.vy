# @version ^0.3.7

balanceOf: public(HashMap[address, uint256])
totalSupply: public(uint256)
minter: address


@external
def __init__(supply: uint256):
    self.minter = msg.sender
    self.totalSupply = supply
    self.balanceOf[msg.sender] = supply


@external
def transfer(to: address, amount: uint256) -> bool:
    self.balanceOf[msg.sender] -= amount
    self.balanceOf[to] += amount
    return True


@external
def mint(to: address, amount: uint256):
    assert msg.sender == self.minter
    self.totalSupply += amount
    self.balanceOf[to] += amount
