/** The line protocol of InfluxDB and Telegraf. */
@NullMarked
package io.sluice.connectors.format.influx;

import org.jspecify.annotations.NullMarked;
