<?xml version="1.0" encoding="UTF-8"?>
<!-- Has Fast DDS deliver a node's messages by UDP, on one host too. With shared memory, a subscriber that
     freezes or dies while it holds its port's lock blocks the publisher, such as the arm, for a second. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="ilbert" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>
    </rtps>
  </participant>
</profiles>
