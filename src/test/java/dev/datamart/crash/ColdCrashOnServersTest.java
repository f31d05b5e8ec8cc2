package dev.datamart.crash;

import dev.datamart.testing.OnServers;

@OnServers
class ColdCrashOnServersTest extends ColdCrashTest {}
