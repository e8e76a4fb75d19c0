/** The SQL shell: sqlline at a terminal, scripts elsewhere, and rows printed as they arrive. */
@NullMarked
package io.sluice.gateway.shell;

import org.jspecify.annotations.NullMarked;
