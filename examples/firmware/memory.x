/* The BBC micro:bit's nRF51822, a Cortex-M0. Arm's MPS2 board, with a Cortex-M4F, has more at the same places. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 256K
  RAM : ORIGIN = 0x20000000, LENGTH = 16K
}
