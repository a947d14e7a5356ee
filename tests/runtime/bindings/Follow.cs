// Follow.exe MODEL < ROWS, as test_following.py describes them. It works in Unity's axes, and turns x at its edges.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using Footwork;

static class Follow
{
    static double[] Row()
    {
        string line = Console.ReadLine();
        return line == null ? null : Array.ConvertAll(line.Split(' '), double.Parse);
    }

    static void Main(string[] arguments)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        var model = new Model(File.ReadAllBytes(arguments[0]), Axes.Unity);
        double[] head = Row();
        double slopeX = -head[0], slopeZ = head[1], bridge = head[2];
        Probe probe = (x, y, z, reach) =>
        {
            double floor = slopeX * x + slopeZ * z, height = y > floor + bridge ? floor + bridge : floor;
            if (height > y || height < y - reach) return null;
            return new Hit { Height = (float)height, NormalX = (float)-slopeX, NormalY = 1, NormalZ = (float)-slopeZ };
        };
        var ground =
            bridge > 0 ? new Ground(model, probe) : new Ground(model, (x, z) => (float)(slopeX * x + slopeZ * z));
        var hero = new Characters(model, 1, ground);
        var world = new WorldTransform[model.Joints.Length];
        if (head[3] > 0) hero.Reset(0, new Body(0, 0, 0, 0));
        if (head[4] > 0) hero.SetDetail(0, Detail.Far);
        for (double[] row; (row = Row()) != null;)
        {
            var body = new Body(-row[9], row[10], row[11], -row[12],
                                row[17] > 0) { CarriedX = -row[13], CarriedY = row[14], CarriedZ = row[15],
                                               CarriedTurn = -row[16], Teleported = row[18] > 0 };
            hero.SetBody(0, row[8] > 0 ? body : (Body?)null);
            hero.SetAction(0, row[3] < 0 ? null : model.Actions[(int)row[3]]);
            if (row[4] > 0) hero.SetLook(0, -row[5], row[6], row[7]);
            else hero.LookAhead(0);
            hero.Step(row[0], new Command { VelocityX = -row[1], VelocityZ = row[2] });
            hero.Pose(0, null, world);
            Status status = hero.Status(0);
            var numbers = new List<double> { status.Airborne ? 1 : 0, status.LandingSpeed, 0 };
            ActionStatus acting = hero.ActionStatus(0);
            numbers.AddRange(new double[] { acting.Action, acting.Progress, acting.Ended ? 1 : 0 });
            numbers.AddRange(new[] { acting.WholeBody ? 1 : 0, -acting.VelocityX, acting.VelocityZ });
            foreach (Point sole in new[] { status.Left, status.Right })
                numbers.AddRange(new[] { -sole.X, sole.Y, sole.Z });
            foreach (WorldTransform joint in world) numbers.AddRange(new[] { -joint.X, joint.Y, joint.Z });
            Console.WriteLine(string.Join(" ", numbers));
        }
    }
}
