package io.sluice.flink.task;

import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.FlinkUserCodeClassLoader;

/**
 * Takes a job's JDBC drivers out of {@link DriverManager} when the job is over. They would keep all
 * its classes in the task manager, whose metaspace would be full after some ten jobs.
 */
final class JobDrivers {
  private JobDrivers() {}

  static void releaseWithJob(RuntimeContext context) {
    if (JobDrivers.class.getClassLoader() instanceof FlinkUserCodeClassLoader) {
      context.registerUserCodeClassLoaderReleaseHookIfAbsent("sluice drivers", JobDrivers::release);
    }
  }

  private static void release() {
    // Listing the drivers loads this job's copy of those of other jobs, and it registers itself.
    for (int pass = 0; pass < 2; pass++) {
      for (Driver driver : own()) {
        try {
          DriverManager.deregisterDriver(driver);
        } catch (SQLException e) {
          throw new FlinkRuntimeException(e);
        }
      }
    }
  }

  private static List<Driver> own() {
    return DriverManager.drivers()
        .filter(
            driver -> JobDrivers.class.getClassLoader().equals(driver.getClass().getClassLoader()))
        .toList();
  }
}
