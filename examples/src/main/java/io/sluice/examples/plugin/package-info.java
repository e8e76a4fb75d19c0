/** One plug-in of each kind, for a jar in the config directory's plugins folder. */
@NullMarked
package io.sluice.examples.plugin;

import org.jspecify.annotations.NullMarked;
