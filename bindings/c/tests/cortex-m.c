// Boots a test on QEMU's MPS2 boards. Newlib's semihosting start-up does the rest.

void _start(void);

__attribute__((section(".vectors"), used)) static const struct {
    unsigned long stack;
    void (*reset)(void);
} vectors = {0x20400000, _start};
