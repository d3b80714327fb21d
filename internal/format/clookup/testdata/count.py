"""Runs the function f of a Cortex-M image in an emulator, and counts the instructions of each call.

    count.py IMAGE ADDRESS INPUTS OUTPUTS < words

Standard input has the 32-bit inputs of all calls. For each call, standard output gets the
outputs and then the count, likewise. An instruction whose condition fails counts too.
"""

import struct
import sys

import unicorn
from unicorn import arm_const

FLASH, RAM, SIZE = 0x100000, 0x20000000, 0x400000
STOP = FLASH + SIZE - 4

image, address, inputs, outputs = sys.argv[1], int(sys.argv[2], 16), int(sys.argv[3]), int(sys.argv[4])
machine = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
machine.mem_map(FLASH, SIZE, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
machine.mem_map(RAM, SIZE)
with open(image, "rb") as file:
    code = file.read()
machine.mem_write(FLASH, code)
count = 0


def count_block(_machine, start, size, _data):
    global count
    at = start - FLASH
    while at < start - FLASH + size:
        at += 4 if code[at + 1] >= 0xE8 else 2  # the first halfword says how long an instruction is
        count += 1


machine.hook_add(unicorn.UC_HOOK_BLOCK, count_block, begin=FLASH, end=FLASH + len(code) - 1)
while point := sys.stdin.buffer.read(4 * inputs):
    machine.mem_write(RAM, point)
    machine.reg_write(arm_const.UC_ARM_REG_R0, RAM)
    machine.reg_write(arm_const.UC_ARM_REG_R1, RAM + 4 * inputs)
    machine.reg_write(arm_const.UC_ARM_REG_SP, RAM + SIZE)
    machine.reg_write(arm_const.UC_ARM_REG_LR, STOP | 1)
    count = 0
    machine.emu_start(address | 1, STOP)
    sys.stdout.buffer.write(machine.mem_read(RAM + 4 * inputs, 4 * outputs) + struct.pack("<I", count))
