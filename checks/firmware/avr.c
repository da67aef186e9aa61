/* The few calls that emulators.py needs of simavr, whose state is a large C struct. */
#include <simavr/sim_avr.h>

avr_t *power_on(void) {
    avr_t *avr = avr_make_mcu_by_name("atmega128");
    avr_init(avr);
    return avr;
}

uint8_t *flash(avr_t *avr) { return avr->flash; }

uint8_t *ram(avr_t *avr) { return avr->data; }

/* Runs from `start` to `stop`, and returns the cycles taken or -1 on a crash.
 * `before`, if given, sees the address of each instruction. */
int64_t run(avr_t *avr, uint32_t start, uint32_t stop, void (*before)(uint32_t)) {
    avr_cycle_count_t first = avr->cycle;
    for (avr->pc = start; avr->pc != stop;) {
        if (before) before(avr->pc);
        if (avr_run(avr) != cpu_Running) return -1;
    }
    return avr->cycle - first;
}
