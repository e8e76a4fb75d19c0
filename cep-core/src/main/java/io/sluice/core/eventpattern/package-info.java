/** Event patterns: sequences, absences and timers over several streams, as Esper means them. */
@NullMarked
package io.sluice.core.eventpattern;

import org.jspecify.annotations.NullMarked;
