package dev.datamart.retention;

import dev.datamart.testing.OnServers;

@OnServers
class ColdHistoryOnServersTest extends ColdHistoryTest {}
